/** Remarks start with a capital. Every other comment is a setting that works once its "# " is taken away. */
export const STARTER_CONFIG = `# Whittle's configuration. Every key is described in docs/configuration.md.

tasks:
  # A task is one classification problem. Its classes appear as its labels do.
  # Devices publish to whittle/<task>/samples/<device>.
  har:
    # Format 2 has more features and packs them tighter. Older devices still get releases of format 1.
    format: 2
    signal:
      # Samples a second. Devices at other rates are resampled.
      rate: 50
      # Samples in one window, and from one window to the next.
      window: 128
      hop: 64
      channels: [ax, ay, az, gx, gy, gz]
      # Use only features that do not depend on how the sensors are mounted.
      # orientation: any

    # A profile is a class of devices, and gets releases that fit its budget.
    profiles:
      default:
        features: 16
        maxBytes: 1024
        # Try each release on a tenth of the devices first, and roll it back if it does worse there.
        # canary: { share: 0.1, examples: 50 }
        # Release nothing until "whittle releases approve".
        # approval: manual
        # Answer "unknown" for unfamiliar input, at the price of this share of familiar input.
        # reject: 0.05
        # Let devices stop streaming once they have a model.
        # quiet: true
      # watch: { features: 8, maxBytes: 640, channels: [ax, ay, az] }

    # How long, and how many, unlabelled windows wait on disk for a late label.
    # unlabelled: { hours: 24, megabytes: 256 }

  # A task may take ready-made vectors in place of raw samples.
  # tank:
  #   vector: { names: [level, flow, temperature] }

# Only this machine can connect, unless you listen on another address. Devices then need credentials, which
# "whittle device add" issues.
# host: 0.0.0.0
# mqtt: { port: 1883 }
# http: { port: 8080 }

# Use a broker that you already run, in place of the embedded one.
# broker: mqtt://127.0.0.1:1883
`;
