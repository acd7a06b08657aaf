- id: moorline-check
  name: moorline check
  description: Find what is no longer true in instruction files, docs and notes. Builds Moorline, which needs Rust.
  entry: moorline check .
  language: python
  # A change of any file can make a page wrong.
  always_run: true
  pass_filenames: false

- id: moorline-check-system
  name: moorline check
  description: The same, with the moorline that is on the PATH.
  entry: moorline check .
  language: system
  always_run: true
  pass_filenames: false
