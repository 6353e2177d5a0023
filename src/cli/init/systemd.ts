/** A unit that runs the gateway as a user of its own, who can write to the state folder and nowhere else. */
export function systemdUnit(command: string[], config: string): string {
  return `[Unit]
Description=Whittle gateway
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
ExecStart=${[...command, 'serve', '--config', config, '--state', '/var/lib/whittle'].map(quoted).join(' ')}
ExecReload=${[...command, 'reload', '--state', '/var/lib/whittle'].map(quoted).join(' ')}
Restart=on-failure
RestartSec=5
TimeoutStopSec=120
LimitNOFILE=65536

User=whittle
StateDirectory=whittle
StateDirectoryMode=0700
ProtectSystem=strict
ProtectHome=read-only
PrivateTmp=yes
PrivateDevices=yes
NoNewPrivileges=yes
CapabilityBoundingSet=

[Install]
WantedBy=multi-user.target
`;
}

/** systemd expands specifiers and variables even between quotes, unless their signs are doubled. */
function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : JSON.stringify(word).replace(/[%$]/g, '$&$&');
}
