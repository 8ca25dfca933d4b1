# The runs in this folder are those of config/gpu.yaml, cut to what one H100 trains in under ten minutes.
training:
  classifier: {steps: 5000}
  reconstruction: {steps: 5000}
  style: {steps: 1500}
  selection: {check_every: 500}
