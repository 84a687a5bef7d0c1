# All three programs. `--build-arg BALLAST_CUDA=1` makes the image for GPUs.
FROM mambaorg/micromamba:2 AS build
ARG BALLAST_CUDA=
USER root
RUN apt-get update && apt-get install -y --no-install-recommends git
COPY . /src
RUN /src/run install /opt/ballast

FROM debian:12-slim
COPY --from=build /opt/ballast /opt/ballast
ENV PATH=/opt/ballast/bin:$PATH NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN useradd --uid 10001 --create-home ballast
USER 10001:10001
EXPOSE 7411 7412
CMD ["ballast-server"]
