# From the repository's root: docker build -f docker/Dockerfile -t diecast .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/install-packages scripts/packages-build.txt scripts/packages-deb.txt scripts/
RUN scripts/install-packages build deb
COPY . .
ARG CMAKE_BUILD_PARALLEL_LEVEL
RUN scripts/build-deb

FROM ${BASE}
COPY --from=build /src/build/diecast_*.deb /tmp/diecast.deb
# Mesa drives AMD and Intel GPUs. NVIDIA's driver comes from the host, and needs libegl1 and libxext6 for Vulkan.
RUN useradd --uid 10001 --user-group --home-dir /data --no-create-home diecast \
    && install --directory --owner diecast --mode 0700 /data \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
       /tmp/diecast.deb mesa-vulkan-drivers mesa-va-drivers libegl1 libxext6 \
    && apt-get clean && rm -rf /var/lib/apt/lists/* /tmp/diecast.deb /etc/diecast
# Any address but loopback means TLS.
ENV DIECAST_LISTEN=0.0.0.0:8642 XDG_STATE_HOME=/data NVIDIA_DRIVER_CAPABILITIES=compute,graphics,utility,video
USER 10001
VOLUME /data
EXPOSE 8642
ENTRYPOINT ["diecast", "serve"]
