# For `snakemake --software-deployment-method conda`, or `conda env create -f envs/restyle.yaml`.
name: restyle
channels:
  - conda-forge
dependencies:
  - python=3.11
  - gensim>=4.4
  - jinja2>=3.1.6
  - markdown-it-py>=3
  - matplotlib-base>=3.8
  - nltk>=3.9.1
  - numpy>=2
  - openpyxl>=3.1
  - pandas>=2.2
  - pip
  - pot>=0.9.5
  - pyarrow>=15
  - pydantic>=2.12
  - pytorch>=2.11
  - pyyaml>=6
  - regex>=2024.4
  - requests>=2.32
  - sacrebleu>=2.4
  - safetensors>=0.4
  - scikit-learn>=1.6
  - scipy>=1.11
  - tabulate>=0.9
  - tqdm>=4.66
  - transformers>=5.27
  - typer>=0.19
  - urllib3>=2.6.3
  - pip:
      - ctranslate2>=4.9
      - py3langid>=0.4
