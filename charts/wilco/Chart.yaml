apiVersion: v2
name: wilco
description: Self-hosted radio voice for multiplayer games
type: application
version: 0.3.0
appVersion: "0.3.0"
kubeVersion: ">=1.27.0-0"
keywords: [voice, games, radio]
