# What the cluster test would otherwise pull from a registry, made of Debian's packages.
ARG BASE

FROM ${BASE} AS pause
USER 65535
ENTRYPOINT ["sleep", "infinity"]

# With the user and the paths of prom/prometheus.
FROM ${BASE} AS prometheus
RUN apt-get -q update && apt-get -q install -y --no-install-recommends prometheus \
 && install -d -o nobody /prometheus
USER nobody
WORKDIR /prometheus
ENTRYPOINT ["prometheus"]

FROM ${BASE} AS server
RUN apt-get -q update && apt-get -q install -y --no-install-recommends systemd

# A server on which Wilco is installed as the manual says.
FROM server AS systemd
COPY --from=docker.io/library/wilco-control:latest /usr/share/wilco/*.txt /tmp/
RUN cat /tmp/*.txt | xargs apt-get -q install -y --no-install-recommends
COPY --from=docker.io/library/wilco-control:latest /usr/local/bin/wilco* /usr/bin/
COPY --from=docker.io/library/wilco-control:latest /usr/local/lib/wilco-server /usr/lib/wilco-server
COPY --from=docker.io/library/wilco-relay:latest /usr/local/bin/wilco-relay /usr/bin/
