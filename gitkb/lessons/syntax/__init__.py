"""How lessons are written and read: in commit messages, in reports and in the buffer."""
