# A starting point that scrapes `pavane dev`. Elsewhere, list every process under the same job name.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: pavane
    static_configs:
      - targets: ["127.0.0.1:8080"]
