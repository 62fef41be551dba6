"""Runs a tiny model that the tests build, and the default one where GITKB_TEST_DOWNLOADS is set."""

import json
import os

import pytest

from gitkb import KnowledgeBase

onnx = pytest.importorskip("onnx", reason="the 'test' extra is not installed")
np = pytest.importorskip("numpy")

SENSES = ["basket cart trolley", "vanishes lost empties", "login authenticate", "oven", "train", "violin", "compiler"]
CART = "The cart is lost at login"
TASK = "basket empties when I authenticate"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Words of one sense share a vector, and any other word has none."""
    folder = tmp_path_factory.mktemp("model")
    senses = {word: number for number, words in enumerate(SENSES) for word in words.split()}
    table = np.vstack([np.zeros(len(SENSES)), np.eye(len(SENSES))[list(senses.values())]]).astype(np.float32)
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "senses",
        [onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [1, None])],
        [onnx.helper.make_tensor_value_info("states", onnx.TensorProto.FLOAT, [1, None, len(SENSES)])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    network = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 13)])
    onnx.save(network, folder / "model.onnx")
    vocabulary = {word: number for number, word in enumerate(["[UNK]", *senses])}
    tokenizer = {
        "version": "1.0",
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture
def base(plain, model):
    plain.configure("[agent]\nwait_seconds = 8\n")
    plain.commit_all("wait for the index")
    plain.learn(CART, files={"shop.py": "a = 1\n"})
    plain.learn("Drain the pool before forking", tag="INCIDENT")
    plain.git("config", "gitkb.embeddings", str(model))
    return plain


def hook(repo, name, env=None, **fields):
    event = {"hook_event_name": name, "cwd": str(repo.path), **fields}
    return repo.gitkb("agent", "hook", stdin=json.dumps(event), env=env)


def found(repo, query, **filters):
    return [(hit.text, hit.why) for hit in KnowledgeBase.open(repo.path).search(query, **filters)]


def test_search_and_the_prompt_hook_find_a_lesson_in_other_words_while_it_is_on(base):
    assert found(base, TASK) == [(CART, "close in meaning")] and not found(base, TASK, type="incident")
    assert found(base, "forking") == [("Drain the pool before forking", "matches forking")]
    assert CART in hook(base, "UserPromptSubmit", prompt=TASK).stdout
    base.git("config", "gitkb.embeddings", "false")
    assert not found(base, TASK) and not hook(base, "UserPromptSubmit", prompt=TASK).stdout


def test_a_wiki_answers_a_question_in_other_words(base):
    base.gitkb("wiki", "init")
    base.write("notes.md", "# The cart\n\nEach cart is lost at login, because the session gets a new key.\n")
    base.gitkb("wiki", "ingest", "notes.md")
    assert "new key" in base.json("wiki", "query", TASK)["passages"][0]["text"]
    assert not base.json("wiki", "query", "is the oven hot", status=None)["covered"]


def test_an_english_model_leaves_japanese_as_it_was(base):
    base.learn("在庫の引き当ては cart の行ロックを取ってから更新する")
    query = "basket の在庫を更新する"
    with_model = KnowledgeBase.open(base.path).search(query)
    base.git("config", "--unset", "gitkb.embeddings")
    assert with_model == KnowledgeBase.open(base.path).search(query) and len(with_model) == 1


def test_git_hooks_and_file_events_do_not_load_it(base):
    base.adopt()
    imports = {"PYTHONPROFILEIMPORTTIME": "1"}
    read = hook(base, "PreToolUse", imports, tool_name="Read", tool_input={"file_path": "shop.py"})
    commit = base.run("git", "commit", "--allow-empty", "-m", "a\n\n[PATTERN] Round once", env=imports)
    behind = base.gitkb("agent", "refresh", "--model", "none", env=imports)
    assert CART in read.stdout and "gitkb.cli" in commit.stderr
    assert "onnxruntime" not in read.stderr + commit.stderr + behind.stderr


def test_only_a_command_downloads_and_all_else_goes_by_words_until_then(base, tmp_path):
    base.git("config", "gitkb.embeddings", "true")
    offline = {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    assert CART in hook(base, "UserPromptSubmit", offline, prompt="the cart is lost").stdout
    assert "is not downloaded" in base.gitkb("doctor", env=offline, status=None).stdout
    assert "is not downloaded" in base.gitkb("agent", "refresh", "--model", "local", env=offline, status=None).stderr
    searched = base.gitkb("search", "cart", env=offline)
    assert CART in searched.stdout and "could not be downloaded" in searched.stderr


@pytest.mark.parametrize(
    ("setting", "problem"), [("./nowhere", "holds no model"), ("./torn", "cannot be run"), ("a b/c/d", "not the name")]
)
def test_a_bad_model_is_named_and_search_goes_on(base, setting, problem):
    base.write("torn/tokenizer.json", "{")
    base.write("torn/model.onnx", "")
    base.git("config", "gitkb.embeddings", setting)
    knowledge = KnowledgeBase.open(base.path)
    assert knowledge.search("cart") and problem in knowledge.warnings[0]


@pytest.mark.skipif(not os.environ.get("GITKB_TEST_DOWNLOADS"), reason="GITKB_TEST_DOWNLOADS is not set")
def test_the_default_model_is_downloaded_by_a_search_and_then_serves_the_hook(base, tmp_path):
    base.git("config", "gitkb.embeddings", "true")
    proxies = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    hub = {"HF_HOME": str(tmp_path / "hub"), **proxies}
    task = "my shopping basket empties as soon as I sign in"
    assert not hook(base, "UserPromptSubmit", hub, prompt=task).stdout and not (tmp_path / "hub/hub").exists()
    assert CART in base.gitkb("search", task, env=hub).stdout
    assert CART in hook(base, "UserPromptSubmit", hub | {"HF_HUB_OFFLINE": "1"}, prompt=task).stdout
