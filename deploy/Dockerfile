# From the repository's root: docker build -f deploy/Dockerfile -t exnav .
# Both images are of one Debian release, so that the binary finds the glibc that it was built for.
FROM rust:1.100-trixie AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-pip
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p exnav \
    && install -D target/release/exnav /image/usr/local/bin/exnav \
    && install -D "$(target/release/exnav fetch --runtime-only)" /image/usr/local/lib/libonnxruntime.so \
    && mkdir -p /volumes/data /volumes/models

FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /volumes /var/lib/exnav
ENV ORT_DYLIB_PATH=/usr/local/lib/libonnxruntime.so \
    EXNAV_DATA_DIR=/var/lib/exnav/data \
    EXNAV_MODEL_DIR=/var/lib/exnav/models \
    EXNAV_LISTEN=0.0.0.0:50051
USER 65532:65532
EXPOSE 50051
ENTRYPOINT ["/usr/local/bin/exnav"]
CMD ["serve"]
