/** As `engines` in package.json has it. Older ones fail on the syntax of dependencies, with messages that do not say so. */
const MINOR_MIN: Record<number, number> = { 20: 19, 21: Number.POSITIVE_INFINITY, 22: 12 };

export function checkNodeVersion(version: string): void {
  const [major, minor] = version.split('.').map(Number);
  if (major >= 20 && minor >= (MINOR_MIN[major] ?? 0)) return;
  throw new Error(
    `this is Node ${version}, and Whittle needs 20.19, or 22.12 or later. Install a current one from nodejs.org`,
  );
}
