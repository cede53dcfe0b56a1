apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  x509: {clientCAFile: /etc/kubernetes/pki/ca.crt}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
clusterDNS: [10.244.0.11]
clusterDomain: cluster.local
resolvConf: ""
failSwapOn: false
# The disk is the host's, and no image could be pulled again.
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
oomScoreAdj: 0
