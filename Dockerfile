FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/myna \
    && /opt/myna/bin/pip install --no-cache-dir --constraint constraints.txt ".[postgres]"

FROM python:3.11-slim-bookworm
# The fonts let charts show names in most scripts.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home myna \
    && install --directory --owner myna --mode 0700 /data
COPY --from=build /opt/myna /opt/myna
ENV PATH=/opt/myna/bin:$PATH MYNA_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
# A running bot touches this file every 20 seconds.
HEALTHCHECK --interval=1m --start-period=1m CMD ["sh", "-c", "find /data/heartbeat -mmin -2 | grep -q ."]
ENTRYPOINT ["myna"]
CMD ["run"]
