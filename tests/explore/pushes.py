"""The file that the `push` fixture starts from."""

LINES = [f"unit{n} = {n}\n" for n in range(1, 41)]
