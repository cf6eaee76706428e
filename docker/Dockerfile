# Wilco's images. From the project's root:
#   docker build -f docker/Dockerfile --target control -t wilco-control:0.3.0 .    (and relay, and tools)
ARG BASE=debian:13-slim
# Any image with /bin/micromamba. It fetches GCC 16 and CMake 4.4, which Debian does not have.
ARG MICROMAMBA=mambaorg/micromamba:2

FROM ${MICROMAMBA} AS micromamba

# A stage of its own, so that a change to another group of the list installs nothing again.
FROM ${BASE} AS lists
COPY scripts/packages.txt /
RUN sed -nE 's/^(build|image-build) //p' /packages.txt >/build.txt \
 && sed -n '/^toolchain /p' /packages.txt >/toolchain.txt \
 && sed -n 's/^image //p' /packages.txt >/image.txt \
 && sed -n 's/^image-tools //p' /packages.txt >/tools.txt

FROM ${BASE} AS dependencies
WORKDIR /src
COPY --from=lists /build.txt /
RUN apt-get -q update && DEBIAN_FRONTEND=noninteractive xargs apt-get -q install -y --no-install-recommends </build.txt
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY --from=lists /toolchain.txt scripts/packages.txt
COPY scripts/lib/common.sh scripts/lib/toolchain.sh scripts/lib/
RUN scripts/lib/toolchain.sh && micromamba clean -q -y --force-pkgs-dirs
ENV PATH=/src/build/tools/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
COPY scripts/lib scripts/lib
COPY scripts/sources.txt scripts/
COPY cmake/libraries cmake/libraries
RUN scripts/lib/libraries.sh native && rm -r build/deps/sources

FROM dependencies AS build
COPY . .
RUN --mount=type=cache,id=wilco-ccache,target=/ccache export CCACHE_DIR=/ccache \
 && cmake --preset release --compile-no-warning-as-error -DWILCO_TESTS=OFF -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
 && cmake --build --preset release --parallel "$(nproc)" --target wilco-control wilco-relay wilcoctl wilco-bot \
 && docker/stage control wilco-control wilcoctl \
 && docker/stage relay wilco-relay \
 && docker/stage tools wilcoctl wilco-bot

# The libraries of wilco-relay and wilcoctl, in a layer that all three images share.
FROM ${BASE} AS runtime
COPY docker/bin/wilco-apt /usr/local/sbin/
COPY --from=lists /image.txt /usr/share/wilco/
COPY --from=build /stage/relay.txt /usr/share/wilco/
RUN wilco-apt /usr/share/wilco/image.txt /usr/share/wilco/relay.txt \
 && echo wilco:x:10001: >>/etc/group \
 && echo wilco:x:10001:10001::/var/lib/wilco:/usr/sbin/nologin >>/etc/passwd \
 && install -d -o wilco -g wilco -m 0700 /var/lib/wilco /etc/wilco
COPY LICENSE /usr/share/doc/wilco/
LABEL org.opencontainers.image.licenses=MIT

FROM runtime AS control
COPY --from=build /stage/control.txt /usr/share/wilco/
RUN wilco-apt /usr/share/wilco/control.txt
COPY docker/bin/wilco-health docker/bin/wilco-move-database /usr/local/bin/
COPY --from=build /stage/control /usr/local
USER 10001:10001
ENV WILCO_STATE_DIR=/var/lib/wilco WILCO_LISTEN=0.0.0.0:7300 WILCO_METRICS_LISTEN=0.0.0.0:9400 \
    WILCO_CREDENTIALS=/var/lib/wilco/admin.yaml
VOLUME /var/lib/wilco
EXPOSE 7300 9400
HEALTHCHECK --interval=5s --timeout=4s --start-period=30s CMD ["wilco-health", "readyz"]
ENTRYPOINT ["wilco-control"]

FROM runtime AS relay
COPY docker/bin/wilco-health /usr/local/bin/
COPY --from=build /stage/relay /usr/local
USER 10001:10001
ENV WILCO_CREDENTIALS=/etc/wilco/relay.yaml WILCO_METRICS_LISTEN=0.0.0.0:9401
EXPOSE 7400/udp 7400/tcp 9401
HEALTHCHECK --interval=5s --timeout=4s --start-period=30s CMD ["wilco-health", "readyz"]
ENTRYPOINT ["wilco-relay"]

FROM runtime AS tools
COPY --from=lists /tools.txt /usr/share/wilco/image-tools.txt
COPY --from=build /stage/tools.txt /usr/share/wilco/
RUN wilco-apt /usr/share/wilco/image-tools.txt /usr/share/wilco/tools.txt
COPY docker/bin/wilco-radio-check docker/bin/wilco-relay-address docker/bin/wilco-keep-relay-count \
     docker/bin/wilco-kubernetes /usr/local/bin/
COPY --from=build /stage/tools /usr/local
USER 10001:10001
CMD ["wilco-radio-check"]
