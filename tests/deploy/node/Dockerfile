# A node of Kubernetes, whose programs are mounted at /kubernetes, and this folder at /node.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        containerd runc containernetworking-plugins iptables ipset iproute2 conntrack mount \
    && rm -rf /var/lib/apt/lists/*
ENV PATH=/kubernetes:/usr/local/bin:/usr/sbin:/usr/bin KUBECONFIG=/etc/kubernetes/super-admin.conf
# An overlay cannot be laid on another, so these are kept out of the container's own.
VOLUME /var/lib/containerd /var/lib/kubelet /var/lib/etcd /var/lib/volume /var/log
ENTRYPOINT ["/node/start"]
