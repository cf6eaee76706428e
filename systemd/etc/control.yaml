# Settings of wilco-control.service. Any flag of `wilco-control --help` is a key here, with _ for -.

# For game servers and relays on other hosts:
#listen: 0.0.0.0:7300
#advertise: control.example.com:7300

# Addresses that every token names, besides those of the relays that are up. Set them if relays change hosts.
#entry_address: [voice.example.com:7400, voice.example.com:7410]

metrics_listen: 127.0.0.1:9400
