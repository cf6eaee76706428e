version: v2
modules:
  - path: .
    excludes:
      - grpc
lint:
  use:
    - STANDARD
    - COMMENT_RPC
    - COMMENT_SERVICE
breaking:
  use:
    - FILE
