# For `snakemake --sdm conda`, or `conda env create -f envs/restyle.yaml`.
# These are the requirements of pyproject.toml with its extra `pretrained`, and a test holds the two equal.
name: restyle
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - filelock>=3.15
  - gensim>=4.4
  - jinja2>=3.1.6
  - markdown-it-py>=3
  - markupsafe>=2
  - matplotlib-base>=3.8
  - nltk>=3.9.1
  - numpy>=2
  - openai>=2
  - openpyxl>=3.1
  - pandas>=2.2
  - pip>=23
  - platformdirs>=4
  - pot>=0.9.5
  - pyarrow>=15
  - pydantic>=2.12
  # Conda takes a CUDA build only on a machine with a driver. For a cluster's GPUs, set CONDA_OVERRIDE_CUDA.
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
  - typer>=0.19
  - urllib3>=2.6.3
  # What conda-forge lacks, or may have only in an older version.
  - pip:
      - ctranslate2>=4.9
      - py3langid>=0.4
      - snakemake>=9.27
      - snakemake-executor-plugin-slurm>=2.7.1
      - transformers>=5.27
