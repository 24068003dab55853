#!/bin/busybox sh
# The guest's first process. /job defines the functions prepare, run and save.
set -e
/bin/busybox --install -s /bin
export PATH=/bin HOME=/tmp BUSYHOUR_GUEST=true
mkdir -p /proc /sys /dev /tmp /etc /results/out
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
ip link set lo up
echo '127.0.0.1 localhost' >/etc/hosts
ulimit -n 65536
stty -F /dev/ttyS1 raw
stty -F /dev/ttyS2 raw

. /job
prepare
status=0
(run) </dev/null >/dev/ttyS1 2>&1 || status=$?
echo $status >/results/status
save
tar cz -C / results >/dev/ttyS2

# stty waits until a port's output has been sent, so nothing is lost at power-off.
stty -F /dev/ttyS1 -raw
stty -F /dev/ttyS2 -raw
poweroff -f
