# Any base with Python 3.11 or later and its venv module will do.
ARG BASE=python:3.11-slim

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
RUN python3 -m venv /opt/rootward
COPY deploy/requirements.txt .
RUN /opt/rootward/bin/pip install --no-deps -r requirements.txt
COPY pyproject.toml README.md ./
COPY agent agent
# The check fails the build if the pinned list has fallen behind pyproject.toml.
RUN /opt/rootward/bin/pip install --no-deps . \
    && /opt/rootward/bin/pip check \
    && /opt/rootward/bin/pip uninstall --yes pip setuptools

FROM ${BASE}
COPY --from=build /opt/rootward /opt/rootward
# A new Docker volume takes its owner from this folder.
RUN install -d -o 10001 -g 10001 /var/lib/rootward
ENV PATH=/opt/rootward/bin:$PATH PYTHONUNBUFFERED=1
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
EXPOSE 9464
ENTRYPOINT ["rootward"]
CMD ["run", "--config", "/etc/rootward/config.yaml"]
