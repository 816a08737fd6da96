<!-- A later EPYC, with nested virtualisation turned off. -->
<domainCapabilities>
  <domain>kvm</domain>
  <cpu>
    <mode name='maximum' supported='yes'/>
    <mode name='host-model' supported='yes'>
      <model fallback='forbid'>EPYC-Milan</model>
      <vendor>AMD</vendor>
      <feature policy='require' name='x2apic'/>
      <feature policy='require' name='hypervisor'/>
      <feature policy='require' name='ssbd'/>
      <feature policy='require' name='invtsc'/>
      <feature policy='disable' name='svm'/>
      <feature policy='disable' name='npt'/>
      <feature policy='disable' name='nrip-save'/>
      <feature policy='disable' name='svme-addr-chk'/>
    </mode>
    <mode name='custom' supported='yes'>
      <model usable='yes'>qemu64</model>
      <model usable='yes'>Nehalem</model>
      <model usable='yes'>Westmere</model>
      <model usable='no'>IvyBridge-IBRS</model>
      <model usable='no'>Skylake-Server-IBRS</model>
      <model usable='no'>Icelake-Server</model>
      <model usable='no'>EPYC</model>
      <model usable='no'>EPYC-Rome</model>
      <model usable='no'>EPYC-Milan</model>
    </mode>
  </cpu>
</domainCapabilities>
