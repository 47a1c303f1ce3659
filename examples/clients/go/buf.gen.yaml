version: v2
inputs:
  - directory: ../../../proto
managed:
  enabled: true
  override:
    - { file_option: go_package_prefix, value: example }
plugins:
  - { local: protoc-gen-go, out: ., opt: paths=source_relative }
  - { local: protoc-gen-go-grpc, out: ., opt: paths=source_relative }
