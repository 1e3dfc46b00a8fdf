/** A control-flow graph as the extension receives it. This file imports nothing, so that the webview can share it. */

export interface GraphRow {
  readonly text: string;
  /** In the document. A row that stands for instructions left out has the line of the first. */
  readonly line: number;
  /** The message of its finding. */
  readonly finding?: string;
}

export interface GraphBlock {
  readonly name: string;
  readonly line: number;
  readonly rows: readonly GraphRow[];
  readonly isDead: boolean;
  /** How many of its neighbours are not in the graph. */
  readonly hidden: number;
}

/** `from` and `to` are indices into the graph's blocks. */
export interface GraphEdge {
  readonly from: number;
  readonly to: number;
  readonly label: string;
  readonly isInfeasible: boolean;
}

export interface Graph {
  readonly title: string;
  readonly blocks: readonly GraphBlock[];
  readonly edges: readonly GraphEdge[];
  /** The index of the cursor's block. */
  readonly current: number;
  /** Of the whole function. */
  readonly blockCount: number;
}
