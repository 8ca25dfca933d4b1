# How Snakemake's workflow catalogue describes this workflow.
usage:
  mandatory-flags:
    desc: >-
      No flag is needed. A workflow that is deployed as a module needs the package restyle installed beside
      Snakemake, from the same commit.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
