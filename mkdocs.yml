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
  - tutorial.md
  - explanation/concepts.md
  - The reproduction:
      - how-to/workflow.md
      - how-to/gpu.md
      - how-to/ablation.md
      - explanation/results.md
      - reference/papers.md
      - explanation/dast.md
      - explanation/departures.md
      - explanation/baselines.md
      - explanation/rls.md
      - how-to/report.md
      - how-to/surveys.md
      - explanation/speed.md
  - The toolkit:
      - how-to/own-corpus.md
      - how-to/models.md
      - how-to/teacher.md
      - how-to/scoring.md
      - explanation/own-methods.md
  - Reference:
      - reference/settings.md
      - reference/metrics.md
      - reference/data.md
      - reference/input-files.md
      - reference/formats.md
      - reference/python.md
  - For developers:
      - how-to/extending.md
      - development.md
