apiVersion: v2
name: diecast
description: A library of chip layouts, drawn on GPU pods behind HAProxy and streamed to browsers
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.25.0-0"
