from gitkb.recall.index.history import Move, load_moves
from gitkb.recall.opening import open_index

CODE = "".join(f"setting_{n} = configure('value {n}')\n" for n in range(20))


def moves(repo):
    return load_moves(open_index(repo.project()))


def test_a_file_that_comes_back_and_leaves_again_goes_by_its_latest_name(plain):
    plain.learn("Use eventlet for the worker pool", files={"pool.py": CODE})
    plain.move("pool.py", "workers.py")
    assert moves(plain) == {"pool.py": Move(new_path="workers.py", removed_by=None)}
    plain.move("workers.py", "pool.py")
    plain.move("pool.py", "threads.py")
    plain.move("threads.py", "green.py")
    assert moves(plain) == {"pool.py": Move(new_path="green.py", removed_by=None)}
    plain.git("rm", "-q", "green.py")
    plain.git("commit", "-qm", "Remove")
    assert moves(plain) == {"pool.py": Move(new_path=None, removed_by=plain.head())}
