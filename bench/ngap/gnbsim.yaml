# gnbsim's configuration, whose variables tools.go fills in. Every address is on loopback.
info: {version: 1.0.0}
logger: {logLevel: error} # so that it is not charged for its log
configuration:
  runConfigProfilesAtStart: true
  gnbs:
    gnb1:
      name: gnb1
      n2IpAddr: 127.0.0.1
      n2Port: 0
      n3IpAddr: 127.0.0.1
      n3Port: 0
      defaultAmf: {ipAddr: 127.0.0.1, port: $PORT}
      globalRanId:
        plmnId: &plmn {mcc: "001", mnc: "01"}
        gNbId: {bitLength: 24, gNBValue: "000001"}
      supportedTaList:
        - tac: "000001"
          broadcastPlmnList:
            - plmnId: *plmn
              taiSliceSupportList: [&slice {sst: 1, sd: "102030"}]
  profiles:
    - profileType: register
      profileName: register
      enable: true
      gnbName: gnb1
      startImsi: "001010000000001"
      ueCount: $UES
      execInParallel: $PARALLEL
      key: "$KEY"
      opc: "$OPC"
      sequenceNumber: "000000000022"
      defaultAs: 127.0.0.1
      sNssai: *slice
      plmnId: *plmn
