- id: silu
  name: silu verify
  description: Finds inputs that crash your typed functions
  entry: silu verify --show findings --allow-undecided
  language: python
  files: \.(py|si)$
  require_serial: true
