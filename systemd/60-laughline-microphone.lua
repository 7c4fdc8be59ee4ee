-- The rules of 90-laughline-microphone.conf, for Debian 12's WirePlumber 0.4.
table.insert(alsa_monitor.rules, {
  matches = { { { "device.name", "matches", "alsa_card.*" } } },
  apply_properties = { ["api.alsa.soft-mixer"] = true },
})
table.insert(alsa_monitor.rules, {
  matches = { { { "node.name", "matches", "alsa_input.*" } } },
  apply_properties = { ["node.disabled"] = true },
})
