# yaml-language-server: $schema=../workflow/schemas/config.schema.yaml
# Laid over gpu.yaml, it makes a step about four times as fast on a CPU. The tables name both approximations.
# The processor must compute bf16 natively (avx512_bf16 or amx_bf16 in `lscpu`). On any other, set fp32 here.
name: gpu-on-cpu

training:
  precision: bf16
  network: {sampled_softmax: 1000}
