// The requests that began before the daemon listened to the network, from which it learns what the page polls.
const changes = require("changes");
const { tell } = require("daemon");

const MAX_KEPT = 250;

let untold = [];
let listenedAt = Infinity;

function take(entries) {
  const isEarly = ({ initiatorType, startTime }) =>
    /^(?:fetch|xmlhttprequest)$/.test(initiatorType) && startTime < listenedAt;
  untold = [...untold, ...entries.filter(isEarly)].slice(-MAX_KEPT);
  if (listenedAt === Infinity || !untold.length) return;
  const unixSeconds = (ms) => (Date.now() - performance.now() + ms) / 1000;
  tell(
    "requests",
    untold.splice(0).map((each) => [each.name, unixSeconds(each.startTime), unixSeconds(each.responseEnd)]),
  );
}

// The page's own list takes no more once it is full, which on a page that polls is soon.
const observer = new PerformanceObserver((list) => take(list.getEntries()));
observer.observe({ type: "resource", buffered: true });
changes.signal.addEventListener("abort", () => observer.disconnect());

// Tells of each as [url, start, end]: now, or when it ends.
function tellRequests() {
  listenedAt = performance.now();
  take(observer.takeRecords());
}

module.exports = { tellRequests };
