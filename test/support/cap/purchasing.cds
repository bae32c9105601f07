@path: 'purchasing'
@cds.query.limit: { default: 100, max: 1000 }
service Purchasing {
  @title: 'Supplier'
  entity Suppliers {
    key ID      : String(10) @title: 'Supplier number';
        name    : String(80) @title: 'Name of supplier';
        country : String(2);
        iban    : String(34);
        orders  : Association to many Orders on orders.supplier = $self;
  }

  @title: 'Purchase order'
  entity Orders {
        createdAt  : Timestamp @cds.on.insert: $now;
        createdBy  : String(40) @cds.on.insert: $user;
        modifiedAt : Timestamp @cds.on.insert: $now @cds.on.update: $now @odata.etag;
    key ID         : Integer;
        region     : String(4);
        status     : String(10) default 'open';
        amount     : Decimal(15, 2) @title: 'Net order value';
        barcode    : Int64;
        orderedOn  : Date;
        dueAt      : DateTime;
        cutOff     : Time;
        note       : String(200);
        supplier   : Association to Suppliers;
        items      : Composition of many OrderItems on items.order = $self;
  } actions {
    action approve(note : String(200)) returns Orders;
    function itemCount() returns Integer;
  }

  entity OrderItems {
    key order    : Association to Orders;
    key position : Integer;
        material : String(40);
        quantity : Integer;
        price    : Decimal(15, 2);
  }

  entity Notices {
    key ID   : UUID;
        text : String(200);
  }

  function ordersSince(day : Date) returns many Orders;
  function spendWith(supplier : String(10)) returns Decimal(15, 2);
  action announce(text : String(200)) returns Notices;
}
