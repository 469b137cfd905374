# Any Debian-like image with Python 3.11 or later and its venv module will do.
ARG BASE_IMAGE=docker.io/library/python:3.11-slim

FROM ${BASE_IMAGE} AS build
RUN python3 -m venv /opt/hedgemeter
WORKDIR /source
COPY pyproject.toml requirements.lock README.md ./
COPY service service
# For example --build-arg EXTRAS=[label-studio]
ARG EXTRAS=""
RUN /opt/hedgemeter/bin/pip install --no-cache-dir -c requirements.lock ".${EXTRAS}"

FROM ${BASE_IMAGE}
COPY --from=build /opt/hedgemeter /opt/hedgemeter
RUN install -d -o 10001 -g 10001 -m 700 /data
# glibc would keep freed memory in eight heaps for each of the host's cores.
ENV PATH=/opt/hedgemeter/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    MALLOC_ARENA_MAX=2 \
    HEDGEMETER_DATA_DIR=/data
# Only /tmp is written to, and /data when there is no Redis.
VOLUME /data
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8000
ENTRYPOINT ["hedgemeter"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000", "--workers", "2"]
