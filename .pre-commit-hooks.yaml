- id: verify-lint
  name: verify lint
  description: Check the displayed formulas in LaTeX, Markdown and notebook files.
  entry: verify lint
  language: python
  files: \.(tex|md|Rmd|qmd|ipynb)$
  require_serial: true
  verbose: true
