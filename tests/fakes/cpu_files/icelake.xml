<!-- A Xeon whose microcode has turned TSX off. -->
<domainCapabilities>
  <domain>kvm</domain>
  <cpu>
    <mode name='maximum' supported='yes'/>
    <mode name='host-model' supported='yes'>
      <model fallback='forbid'>Icelake-Server</model>
      <vendor>Intel</vendor>
      <feature policy='require' name='hypervisor'/>
      <feature policy='require' name='vmx'/>
      <feature policy='require' name='md-clear'/>
      <feature policy='require' name='invtsc'/>
      <feature policy='disable' name='hle'/>
      <feature policy='disable' name='rtm'/>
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
