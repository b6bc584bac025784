# One process gets all the files, since a program's files are judged together.
- id: msmigrate
  name: msmigrate
  description: Upgrade code to the MindSpore release that `--to` or the configuration names
  entry: msmigrate --format concise
  language: python
  types_or: [python, jupyter]
  files: \.(py|ipynb)$
  require_serial: true

- id: msmigrate-check
  name: msmigrate (check)
  description: Fail on code that msmigrate would change or report, and change nothing
  entry: msmigrate --check --format concise
  language: python
  types_or: [python, jupyter]
  files: \.(py|ipynb)$
  require_serial: true
