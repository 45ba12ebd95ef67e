FROM python:3.11-slim-trixie

# `backup` needs a pg_dump as new as the server in docker-compose.yml, and finds it beside initdb.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-17 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 50000 --create-home physalia \
    && install -d -o physalia -m 700 /data /models

# For a GPU, build with --build-arg TORCH_BACKEND=cu130 or the like.
ARG TORCH_BACKEND=cpu
WORKDIR /src
COPY pyproject.toml constraints.txt ./
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend "$TORCH_BACKEND" \
        -c constraints.txt -r pyproject.toml --extra celery
COPY . .
RUN uv pip install --system --no-cache --compile-bytecode --no-deps .

USER physalia
WORKDIR /data
ENV PHYSALIA_HOME=/data HF_HOME=/models PHYSALIA_MODELS__CACHE=/models/prepared \
    HF_HUB_DISABLE_TELEMETRY=1 PYTHONUNBUFFERED=1
ENTRYPOINT ["physalia-etl"]
CMD ["--help"]
