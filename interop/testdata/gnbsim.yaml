# gnbsim's configuration. Every address is on loopback, and no profile sends user data.
info: {version: 1.0.0}
logger: {logLevel: info}
configuration:
  runConfigProfilesAtStart: true
  gnbs:
    gnb1:
      name: gnb1
      n2IpAddr: 127.0.0.1
      n2Port: 9487
      n3IpAddr: 127.0.0.3
      n3Port: 2152
      defaultAmf: {ipAddr: 127.0.0.1, port: 38413}
      globalRanId:
        plmnId: &plmn {mcc: "001", mnc: "01"}
        gNbId: {bitLength: 24, gNBValue: "000102"}
      supportedTaList:
        - tac: "000001"
          broadcastPlmnList:
            - plmnId: *plmn
              taiSliceSupportList: [&slice {sst: 1, sd: "102030"}]
  profiles: [{profileType: register, profileName: unused, enable: false}] # it insists on one
  customProfiles:
    life:
      profileType: custom
      profileName: life
      enable: true
      gnbName: gnb1
      startImsi: "001010000000001"
      ueCount: 3
      execInParallel: true
      perUserTimeout: 120
      key: 640f441067cd56f1474cbcacd7a0588f
      opc: cb698a2341629c3241ae01de9d89de4f
      sequenceNumber: "000000000022"
      defaultAs: 127.0.0.1
      dnn: internet
      sNssai: *slice
      plmnId: *plmn
      startiteration: only
      iterations:
        - name: only
          "1": REGISTRATION-PROCEDURE 0
          "2": PDU-SESSION-ESTABLISHMENT-PROCEDURE 0
          "3": UE-INITIATED-DEREGISTRATION-PROCEDURE 0
