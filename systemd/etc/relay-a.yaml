# Settings of wilco-relay@a.service. Any flag of `wilco-relay --help` is a key here, with _ for -.

listen: 0.0.0.0:7400
metrics_listen: 127.0.0.1:9401

# What players are given. Set it unless the host's first address is the one that they can reach.
#advertise: voice.example.com:7400

# At most one a core. Each takes the next port.
workers: 1
