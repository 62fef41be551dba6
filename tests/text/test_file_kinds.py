"""What a path says of its file."""

from gitkb.text.file_kinds import is_beside_the_code, is_code, is_test


def test_code_is_told_from_tests_and_the_rest():
    code = ["lib/url.c", "src/latest.py", "CMakeLists.txt", "Dockerfile", "app/version.go", "contest/a.rb"]
    code += ["src/main/java/com/example/Store.java"]
    tests = ["a/b_test.go", "tests/data/12", "test_a.py", "src/a.spec.ts", "src/StoreTest.java", "t/t1.sh"]
    others = ["README", "docs/conf.py", "go.sum", "package-lock.json", ".github/workflows/ci.yml", "vendor/a/b.go"]
    assert list(filter(is_code, code + tests + others)) == code
    assert list(filter(is_test, code + tests + others)) == tests


def test_tests_documents_and_dotfiles_only_come_with_a_fix():
    beside = ["src/StoreTest.java", "e2e/login.ts", "docs/conf.py", "NEWS.txt", "guide.mdx", "web/.gitignore"]
    main = ["lib/url.c", "requirements.txt", "package.json", ".github/workflows/ci.yml", "changes.py"]
    assert list(filter(is_beside_the_code, beside + main)) == beside
