apiVersion: v2
name: renderpool
description: An operator for pools of headless Chrome that turn URLs and HTML into PDFs, screenshots and rendered HTML
type: application
version: 0.1.0
appVersion: 0.1.0
# For the preStop `sleep` action.
kubeVersion: '>=1.30.0-0'
