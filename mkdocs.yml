site_name: face3dx
site_description: 3-D face recognition
strict: true
exclude_docs: "*.py"
hooks: [docs/hooks.py]
watch: [README.md, CHANGELOG.md, CONTRIBUTING.md, NOTICE.md, python]
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}

theme:
  name: material
  font: false # web fonts would come from another host
  icon: {logo: material/face-recognition}
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette: {primary: blue grey}
extra_css: [style.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 3
            members: false
            line_length: 100
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_toc_entry: true
            show_source: false

nav:
  - Overview: index.md
  - Tutorials:
      - tutorials/camera.md
      - tutorials/paper.md
      - tutorials/kernels.md
  - Guides:
      - scans.md
      - gallery.md
      - camera.md
      - network.md
      - evaluation.md
      - reports.md
      - papers.md
      - experts.md
      - kernels.md
  - Reference:
      - glossary.md
      - formats.md
      - Python API:
          - api/recognition.md
          - api/scans.md
          - api/evaluation.md
          - api/experts.md
          - api/fusion.md
          - api/kernels.md
          - api/demo.md
      - accuracy.md
      - performance.md
  - The project:
      - architecture.md
      - CONTRIBUTING.md
      - CHANGELOG.md
      - NOTICE.md
