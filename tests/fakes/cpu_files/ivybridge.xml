<!-- A Xeon from before AVX2. -->
<domainCapabilities>
  <domain>kvm</domain>
  <cpu>
    <mode name='maximum' supported='yes'/>
    <mode name='host-model' supported='yes'>
      <model fallback='forbid'>IvyBridge-IBRS</model>
      <vendor>Intel</vendor>
      <feature policy='require' name='hypervisor'/>
      <feature policy='require' name='pcid'/>
    </mode>
    <mode name='custom' supported='yes'>
      <model usable='yes'>qemu64</model>
      <model usable='yes'>Nehalem</model>
      <model usable='yes'>Westmere</model>
      <model usable='yes'>IvyBridge-IBRS</model>
      <model usable='no'>Skylake-Server-IBRS</model>
      <model usable='no'>Icelake-Server</model>
      <model usable='no'>EPYC</model>
      <model usable='no'>EPYC-Rome</model>
      <model usable='no'>EPYC-Milan</model>
    </mode>
  </cpu>
</domainCapabilities>
