import os

os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"  # Its fork handlers can deadlock a test that starts a process.
