// What the server answers, as far as the page reads it.

type Child = Node | string | number | null | undefined | false | Child[];
type View = (parameters: URLSearchParams) => Child;
type Severity = "contradicted" | "suspect" | "incidental";
type Role = "viewer" | "member" | "admin";

interface About {
  version: string;
  org: string;
  role: Role;
  name?: string;
  project_id?: string;
  project?: string;
  root?: string;
  branch?: string;
  team?: { url: string; org?: string; project: string; role?: Role; fault?: string };
}

interface Project {
  id: string;
  name: string;
  current: boolean;
  logged_in: boolean;
  origins: string[];
  folders: string[];
  notes: number;
}

interface Commit {
  commit: string;
  subject: string;
  date: string;
}

interface Conflict {
  ref?: string;
  note_says: string;
  code_says: string;
}

interface Verdict {
  ref: string;
  state: string;
  severity?: Severity;
  moved_to?: string;
  diff?: string;
  changed_by?: Commit;
  reason?: string;
  callees_changed?: string[];
}

interface Freshness {
  state: string;
  severity?: Severity;
  conflicts?: Conflict[];
  anchors?: Verdict[];
  more_anchors?: number;
  branch?: string;
  code_state?: string;
}

interface Stamps {
  note: string;
  code?: string;
}

/** A note, a passage of Markdown or a commit. */
interface Item {
  item_id: string;
  source_kind?: string;
  scope?: string;
  title: string;
  compressed_summary?: string;
  content?: string;
  updated_at: string;
  created_at?: string;
  version?: number;
  note_kind?: string;
  note_status?: string;
  tags?: string[];
  provenance?: string;
  author?: string;
  pinned?: boolean;
  origin?: string;
  earlier_form?: string;
  source_refs?: string[];
  relations?: { source: string; target: string; type: string }[];
  deprecation_reason?: string;
  superseded_by?: { note_id: string };
  freshness?: Freshness;
  source_path?: string;
  line_start?: number;
  commit?: string;
  paths?: string[];
  more_paths?: number;
  explain?: { keyword_rank?: number; dense_rank?: number };
}

/** A note as it was shown, which is what a change must find. */
interface Shown {
  item: Item;
  stamps: Stamps;
}

interface Version {
  version: number;
  action: string;
  at: string;
  author?: string;
  status: string;
  title: string;
  content?: string;
  kind: string;
  tags?: string[];
  anchors?: string[];
  reason?: string;
}

interface Finding {
  key: string;
  label: string;
  source: string;
  path: string;
  line: number;
  ref: string;
  certain: boolean;
  statement: string;
  message: string;
  moved_to?: string;
  changed_by?: Commit;
  conflicts?: Conflict[];
  patch?: string;
}

interface Claim {
  claim_id: string;
  qualname: string;
  path: string;
  scope: string;
  line_start: number;
  signature?: string;
  relation?: string;
}

interface Place {
  path: string;
  symbol?: string;
}

interface Episode {
  id: string;
  session: string;
  client: string;
  started_at: string;
  asked: string;
  remarks?: { text: string; is_correction?: boolean }[];
  edits?: Place[];
  fixes?: {
    command: string;
    error: string;
    ran?: string[];
    edited?: Place[];
    passed_as?: string;
  }[];
  failing?: { command: string; error: string };
  closing?: string;
  last_words?: string;
}

interface Task {
  id: string;
  title: string;
  description?: string;
  state: string;
  owner_agent?: string;
  created_by: string;
  created_at: string;
  depth?: number;
}
