import { listWanted } from '../../src/pipeline/ingest/wanted.ts';

/** The list of wanted labels, without the pauses that a gateway makes. */
export function wantedLabels(ingest, nowMs) {
  const listing = listWanted(ingest, nowMs);
  for (;;) {
    const { done, value } = listing.next();
    if (done) return value;
  }
}
