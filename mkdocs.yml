site_name: restyle
site_dir: build/site
strict: true
# So that the built site also works from a folder, without a server.
use_directory_urls: false
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
hooks: [docs/linked_files.py]
exclude_docs: |
  *.py
  __pycache__/
not_in_nav: /repository/
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences, {toc: {permalink: true}}]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_if_no_docstring: true
            show_signature_annotations: true
            separate_signature: true
            members_order: source
            filters: ["!^_"]
nav:
  - Start: index.md
  - Tutorial: tutorial.md
  - How to:
      - how-to/own-corpus.md
      - how-to/teacher.md
      - how-to/models.md
      - how-to/scoring.md
      - how-to/reproduce.md
      - how-to/workflow.md
      - how-to/report.md
      - how-to/extending.md
      - how-to/cluster.md
      - how-to/surveys.md
      - development.md
  - Explanations:
      - explanation/concepts.md
      - explanation/dast.md
      - explanation/departures.md
      - explanation/baselines.md
      - explanation/rls.md
      - explanation/editor.md
      - explanation/pretrained.md
      - explanation/rewriter.md
      - explanation/results.md
      - explanation/success.md
      - explanation/speed.md
  - Reference:
      - reference/python.md
      - reference/settings.md
      - reference/metrics.md
      - reference/papers.md
      - reference/data.md
      - reference/input-files.md
      - reference/formats.md
