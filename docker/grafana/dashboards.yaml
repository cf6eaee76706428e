apiVersion: 1
providers:
  - name: wilco
    type: file
    options:
      path: /etc/wilco-dashboards
