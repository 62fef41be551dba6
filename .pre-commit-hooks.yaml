- id: gitkb-lint
  name: gitkb lint
  description: Lints the staged pages and skills, and guards the reserved skill names.
  entry: gitkb hook pre-commit
  language: python
  stages: [pre-commit]
  always_run: true # The framework does not count a deleted page as a file.
  pass_filenames: false
  verbose: true

- id: gitkb-message
  name: gitkb message
  description: Checks the message's lessons, warns of a change that undoes a fix, and refuses one that matches a guard.
  entry: gitkb hook commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true

- id: gitkb-squash
  name: gitkb squash
  description: Carries the lessons of a squashed branch into the squash's message.
  entry: gitkb hook prepare-commit-msg
  language: python
  stages: [prepare-commit-msg]
  always_run: true

- id: gitkb-buffer
  name: gitkb buffer
  description: Refreshes buffer.md, and names the lessons that an amend or a rebase dropped.
  entry: gitkb hook post-commit
  language: python
  stages: [post-commit, post-merge, post-rewrite, post-checkout]
  always_run: true
  pass_filenames: false
  verbose: true
