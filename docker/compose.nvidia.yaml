# Adds an NVIDIA GPU: docker compose -f compose.yaml -f compose.nvidia.yaml up
services:
  diecast:
    environment:
      DIECAST_DEVICE: gpu
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu, compute, graphics, utility, video]
