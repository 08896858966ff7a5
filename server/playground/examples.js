// Queries on the samples. Choosing one runs it, so none may change anything.

export const examples = [
  {
    id: "records",
    title: "Read a master",
    about: "Three trade feeds as one table",
    query: `query ($after: String) {
  entity(name: "Trades") {
    # For the next page, set "after" to endCursor.
    masterRecords(first: 20, after: $after) {
      totalCount
      columns
      nodes { values }
      pageInfo { hasNextPage endCursor }
    }
  }
}`,
    variables: { after: null },
  },
  {
    id: "entities",
    title: "List the entities",
    about: "Their keys, sizes and datasets",
    query: `{
  entities {
    nodes {
      name
      key
      recordCount
      conflictCount
      datasets { nodes { name rowCount } }
    }
  }
}`,
  },
  {
    id: "search",
    title: "Search, filter and sort",
    about: "The largest trades with pension funds",
    query: `query ($search: String) {
  entity(name: "Trades") {
    masterRecords(
      search: $search
      filter: [{
        attribute: "Quantity"
        operator: GREATER
        value: "1000000"
      }]
      sort: [{
        attribute: "GrossValue"
        descending: true
      }]
      attributes: [
        "TradeId", "Counterparty", "GrossValue"
      ]
    ) {
      totalCount
      exportUrl(format: XLSX)
      columns
      nodes { values }
    }
  }
}`,
    variables: { search: "pension" },
  },
  {
    id: "keys",
    title: "Look up by key",
    about: "A batch of products by ISIN",
    query: `query ($keys: [[String!]!]!) {
  entity(name: "Products") {
    recordsByKey(keys: $keys) {
      id
      name: value(attribute: "Name")
      rating: value(attribute: "Rating")
      maturity: value(attribute: "Maturity")
    }
  }
}`,
    variables: { keys: [["ZZ0044600912"], ["ZZ0152123541"]] },
  },
  {
    id: "provenance",
    title: "Trace a value",
    about: "What each feed said, and which won",
    query: `{
  entity(name: "Trades") {
    recordsByKey(keys: [["TRD410105"]]) {
      cell(attribute: "GrossValue") {
        value
        sources { dataset column row value outcome }
      }
    }
  }
}`,
  },
  {
    id: "conflicts",
    title: "Find conflicts",
    about: "Where the desks and Finance disagree",
    query: `{
  entity(name: "P&L") {
    conflicts {
      totalCount
      nodes {
        record {
          date: value(attribute: "BusinessDate")
          book: value(attribute: "Book")
        }
        attribute
        kept
        keptFrom
        lost
        dataset
      }
    }
  }
}`,
  },
  {
    id: "mappings",
    title: "See the mappings",
    about: "The columns behind each attribute",
    query: `{
  entity(name: "Trades") {
    attributes {
      nodes {
        name
        type
        mappedColumns { dataset column kind keptCount }
      }
    }
  }
}`,
  },
  {
    id: "joins",
    title: "Explain the joins",
    about: "How each file found its records",
    query: `{
  entity(name: "Reference Data") {
    datasets {
      nodes {
        name
        primaryKey
        join { columns attributes shape reason }
      }
    }
  }
}`,
  },
  {
    id: "details",
    title: "Read details",
    about: "The payment legs behind settlements",
    query: `{
  entity(name: "Settlements") {
    datasets(first: 1, offset: 2) {
      nodes {
        name
        details(first: 20) {
          totalCount
          columns
          nodes { values }
        }
      }
    }
  }
}`,
  },
  {
    id: "changes",
    title: "Follow changes",
    about: "What is new since a version",
    query: `query ($since: Int!) {
  entity(name: "Products") {
    changes(since: $since, first: 20) {
      version
      totalCount
      nodes {
        kind
        id
        record { name: value(attribute: "Name") }
      }
    }
  }
}`,
    variables: { since: 0 },
  },
  {
    id: "sql",
    title: "Ask in SQL",
    about: "Trades joined to Products",
    query: `{
  sql(query: """
    SELECT Issuer, t.Currency,
           count(*) AS trades,
           sum(GrossValue) AS gross
    FROM Trades t
    JOIN Products p ON t.ISIN = p.ISIN
    GROUP BY Issuer, t.Currency
    ORDER BY trades DESC, Issuer
  """) {
    columns
    rows
  }
}`,
  },
];
