# Questions about the demo ERP's tenant acme, for `bx eval`. A model wrote them.
# Each answer comes from its SQL, which a test runs in Postgres over the ERP's rows.
agent: buyer
questions:
  - id: order-amount
    question: What is the amount of order 4711?
    answer: 1559.57
    tags: [lookup]
    sql: SELECT amount FROM orders WHERE order_id = 4711
  - id: order-material
    question: Which material does order 12000 buy, and how many units?
    answer: [MAT-0057, 830]
    tags: [lookup]
    sql: SELECT material_code, quantity FROM orders WHERE order_id = 12000
  - id: supplier-name
    question: What is the English name of supplier 17?
    answer: East Lantern Tooling
    tags: [lookup]
    sql: SELECT name FROM suppliers WHERE supplier_id = 17
  - id: supplier-rating
    question: What rating does supplier 42 have?
    answer: 4.6
    tags: [lookup]
    sql: SELECT rating FROM suppliers WHERE supplier_id = 42
  - id: stock-of-one
    question: How many units of MAT-0123 are on hand in the Chengdu warehouse?
    answer: 935
    tags: [lookup]
    sql: SELECT on_hand FROM inventory WHERE material_code = 'MAT-0123' AND warehouse = 'Chengdu'
  - id: supplier-of-order
    question: What is the English name of the supplier of order 808?
    answer: Amber Crane Bearings
    tags: [lookup]
    sql: SELECT name FROM orders JOIN suppliers USING (supplier_id) WHERE order_id = 808
  - id: zh-supplier-name
    question: 23号供应商的中文名称是什么？
    answer: 石雀电机有限公司
    tags: [lookup, zh]
    sql: SELECT name_zh FROM suppliers WHERE supplier_id = 23
  - id: zh-order-quantity
    question: 订单 1500 的订购数量是多少？
    answer: 160
    tags: [lookup, zh]
    sql: SELECT quantity FROM orders WHERE order_id = 1500
  - id: pending-count
    question: How many purchase orders are pending?
    answer: 1976
    tags: [count]
    sql: SELECT count(*) FROM orders WHERE status = 'pending'
  - id: chinese-suppliers
    question: How many suppliers have the country code CN?
    answer: 32
    tags: [count]
    sql: SELECT count(*) FROM suppliers WHERE country = 'CN'
  - id: failed-inspections
    question: How many inspections failed?
    answer: 266
    tags: [count]
    sql: SELECT count(*) FROM inspections WHERE result = 'failed'
  - id: zh-cancelled-count
    question: 一共有多少个已取消的采购订单？
    answer: 821
    tags: [count, zh]
    sql: SELECT count(*) FROM orders WHERE status = 'cancelled'
  - id: approved-total
    question: What is the total amount of all approved orders, to the cent?
    answer: 40509280.05
    tags: [data-heavy]
    sql: SELECT sum(amount) FROM orders WHERE status = 'approved'
  - id: largest-order
    question: Which order has the largest amount? Give its order_id.
    answer: 7841
    tags: [data-heavy]
    sql: SELECT order_id FROM orders ORDER BY amount DESC LIMIT 1
  - id: mean-quantity
    question: What is the mean quantity of received orders, to two decimals?
    answer: 499.93
    tags: [data-heavy]
    sql: SELECT round(avg(quantity), 2) FROM orders WHERE status = 'received'
  - id: negative-margins
    question: How many orders have a margin_rate below zero?
    answer: 482
    tags: [data-heavy]
    sql: SELECT count(*) FROM orders WHERE margin_rate < 0
  - id: late-orders
    question: How many pending orders have a due_date before today?
    answer: 751
    tags: [data-heavy]
    sql: SELECT count(*) FROM orders WHERE status = 'pending' AND due_date < current_date
  - id: recent-low-margin
    question: Among the pending orders of the last 90 days, how many have a margin_rate under 0.08?
    answer: 173
    tags: [data-heavy]
    sql: SELECT count(*) FROM orders WHERE status = 'pending' AND order_date >= current_date - 90 AND margin_rate < 0.08
  - id: top-material
    question: Which material code has the highest total ordered quantity, over all orders?
    answer: MAT-0171
    tags: [data-heavy]
    sql: SELECT material_code FROM orders GROUP BY 1 ORDER BY sum(quantity) DESC LIMIT 1
  - id: fullest-warehouse
    question: Which warehouse has the most units on hand in total, and how many?
    answer: [Shenzhen, 343346]
    tags: [data-heavy]
    sql: SELECT warehouse, sum(on_hand) FROM inventory GROUP BY 1 ORDER BY 2 DESC LIMIT 1
  - id: below-reorder
    question: In how many inventory rows is on_hand minus reserved below the reorder point?
    answer: 244
    tags: [data-heavy]
    sql: SELECT count(*) FROM inventory WHERE on_hand - reserved < reorder_point
  - id: defect-share
    question: Over all inspections, what percentage of the sampled units were defective, to two decimals?
    answer: 1.66
    tags: [data-heavy]
    sql: SELECT round(100.0 * sum(defects) / sum(sample_size), 2) FROM inspections
  - id: zh-pending-total
    question: 所有待处理（pending）订单的总金额是多少？精确到分。
    answer: 67374089.92
    tags: [data-heavy, zh]
    sql: SELECT sum(amount) FROM orders WHERE status = 'pending'
  - id: zh-shanghai-reserved
    question: 上海仓库的预留（reserved）数量合计是多少？
    answer: 54777
    tags: [data-heavy, zh]
    sql: SELECT sum(reserved) FROM inventory WHERE warehouse = 'Shanghai'
  - id: top-supplier
    question: Which supplier has the highest total amount of received orders? Give its English name.
    answer: Amber Crane Bearings
    tags: [data-heavy, join]
    sql: SELECT name FROM orders JOIN suppliers USING (supplier_id) WHERE status = 'received' GROUP BY 1 ORDER BY sum(amount) DESC LIMIT 1
  - id: worst-supplier
    question: Which supplier has the highest share of failed inspections? Give its English name.
    answer: Copper Fox Motors
    tags: [data-heavy, join]
    sql: SELECT name FROM inspections JOIN suppliers USING (supplier_id) GROUP BY 1 ORDER BY avg((result = 'failed')::int) DESC LIMIT 1
  - id: german-orders
    question: How many orders were placed with suppliers whose country is DE?
    answer: 2937
    tags: [data-heavy, join]
    sql: SELECT count(*) FROM orders JOIN suppliers USING (supplier_id) WHERE country = 'DE'
  - id: poorly-rated-exposure
    question: What is the total amount of pending orders with suppliers rated below 3, to the cent?
    answer: 4842843.41
    tags: [data-heavy, join]
    sql: SELECT sum(amount) FROM orders JOIN suppliers USING (supplier_id) WHERE status = 'pending' AND rating < 3
  - id: failed-value
    question: What is the total amount of the orders whose inspection failed, to the cent?
    answer: 9713797.73
    tags: [data-heavy, join]
    sql: SELECT sum(amount) FROM orders JOIN inspections USING (order_id) WHERE result = 'failed'
  - id: uninspected
    question: How many received orders have no inspection?
    answer: 11110
    tags: [data-heavy, join]
    sql: SELECT count(*) FROM orders WHERE status = 'received' AND order_id NOT IN (SELECT order_id FROM inspections)
  - id: riskiest-order
    question: Which low-margin pending order of the last 90 days has the highest risk? Give its order_id.
    answer: 18958
    tags: [data-heavy, join]
    sql: SELECT order_id FROM orders JOIN (SELECT supplier_id, avg((result = 'failed')::int) AS share FROM inspections GROUP BY 1) rates USING (supplier_id) WHERE status = 'pending' AND order_date >= current_date - 90 AND margin_rate < 0.08 ORDER BY amount * share DESC LIMIT 1
  - id: zh-busiest-supplier
    question: 哪家供应商的订单数量最多？请给出它的中文名称。
    answer: 琥鹤合金有限公司
    tags: [data-heavy, join, zh]
    sql: SELECT name_zh FROM orders JOIN suppliers USING (supplier_id) GROUP BY 1 ORDER BY count(*) DESC LIMIT 1
