apiVersion: apps/v1
kind: Deployment
metadata:
  name: referee
spec:
  template:
    spec:
      initContainers:
        - name: gateway
          args: [serve, gateway, --sandbox=on, --listen=127.0.0.1:7461, --health=0.0.0.0:7471, --fetch-dependencies]
          env:
            - {name: PIP_INDEX_URL, value: "https://registry.example.org/pypi/simple"}
            - {name: CARGO_HOME, value: /cargo}
          volumeMounts:
            # A confined build fails on settings in a folder above it, which it finds and may not read.
            - {name: cargo-home, mountPath: /cargo}
            - {name: cargo, mountPath: /cargo/config.toml, subPath: config.toml}
      volumes:
        - name: bots
          emptyDir: {sizeLimit: 20Gi}
        - name: cargo-home
          emptyDir: {sizeLimit: 4Gi}
        - name: cargo
          configMap: {name: cargo}
